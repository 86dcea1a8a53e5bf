grep -x yes word.txt
